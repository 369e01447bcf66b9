target_sources(tw_model PRIVATE
  cube.cpp
  cube_product.cpp
  fixpipe.cpp
  fractal_load.cpp
  transfer.cpp
  vector_compare.cpp
  vector_convert.cpp
  vector_elementwise.cpp
  vector_floats.cpp
  vector_lanes.cpp
  vector_moves.cpp
  vector_packing.cpp
  vector_reduce.cpp
  vector_scalars.cpp
  vector_sort.cpp
)
