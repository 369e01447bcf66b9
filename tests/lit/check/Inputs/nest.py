"""nest.py DEPTH SYNC: statements for wrap.sh.

Loops around a store to the innermost one's window. SYNC stands between it and a load that follows
the second loop.
"""

import sys

depth, sync = int(sys.argv[1]), sys.argv[2]
print("pto.texpands ins(%one : f32) outs(%b : !t)\npto.barrier <PIPE_ALL>")
for level in range(depth):
    print(f"scf.for %i{level} = %c0 to %n step %c1 {{")
print(f"""%at = arith.muli %i{depth - 1}, %c64 : index
%to = pto.partition_view %yv, offsets = [%at], sizes = [%c64] : !v -> !w
pto.tstore ins(%b : !t) outs(%to : !w)
pto.barrier <PIPE_MTE3>
{"}" * (depth - 1)}
{sync}
pto.tload ins(%yw : !w) outs(%a : !t)
pto.barrier <PIPE_ALL>
}}""")
