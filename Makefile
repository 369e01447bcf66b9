# Each target first installs whatever it lacks. JOBS=N sets the number of parallel jobs.

.PHONY: build demo python test test-full wheel bench lint format docs clean setup setup-tests build-tests
.NOTPARALLEL:

export JOBS ?= $(shell scripts/jobs.sh)
run := scripts/with_toolchain.sh
ctest := $(run) ctest --parallel $(JOBS) --output-on-failure
with_tests := -DTILEWRIGHT_BUILD_TESTS=ON -DPython3_EXECUTABLE="$(CURDIR)/.venv/bin/python"

build: setup
	$(run) scripts/build.sh build all

demo: setup
	$(run) scripts/build.sh build tilewright_demo
	scripts/demo.sh

python: setup-tests
	$(run) scripts/build.sh build tilewright_package $(with_tests)
	scripts/package.sh link

test: build-tests
	$(ctest) --test-dir build --no-tests=error
	$(run) scripts/lint.sh

test-full: test
	TILEWRIGHT_TEST_LONG=1 $(ctest) --test-dir build --label-regex '^long$$'
	$(run) scripts/build.sh build tilewright_tsan
	$(ctest) --test-dir build --build-config tsan --tests-regex '^tsan' --no-tests=error
	$(run) scripts/build.sh build/sanitize all $(with_tests) -DTILEWRIGHT_SANITIZE=ON
	$(ctest) --test-dir build/sanitize --no-tests=error

wheel: setup-tests
	$(run) scripts/build.sh build tilewright_package $(with_tests)
	$(run) scripts/package.sh wheel build/dist

bench: setup-tests
	$(run) scripts/build.sh build tilewright_benchmarks $(with_tests)
	scripts/package.sh link
	$(run) .venv/bin/python benchmarks/run.py

# clang-tidy reads the generated and the precompiled headers.
lint: build-tests
	$(run) scripts/lint.sh

format: setup-tests
	$(run) scripts/lint.sh --format

docs: setup-tests
	$(run) scripts/build.sh build tilewright_docs $(with_tests)

clean:
	rm -rf build .cache

setup:
	@scripts/setup.sh

setup-tests:
	@scripts/setup.sh --tests
	@$(run) scripts/venv.sh

build-tests: setup-tests
	$(run) scripts/build.sh build all $(with_tests)
	scripts/package.sh link
