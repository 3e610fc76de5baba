# Thin: each target installs what it lacks, then calls CMake. `make run FLAGS="--listen 9000"` passes flags on.
DEPENDENCIES := deploy/dependencies.sh
# The system's Python, which is the one that sees apt's pytest and NumPy.
PYTHON ?= /usr/bin/python3
BENCH_PYTHON ?= .deps/bench/bin/python
PREFIX ?= /usr/local
# OFF leaves the CUDA Toolkit's headers out of what is installed or packaged. docs/install.md says when to do that.
HEADERS ?= ON
MAKEFLAGS += --no-print-directory

FILES = git ls-files -co --exclude-standard
CHECKED := -DGRIDLENS_TESTS=ON -DCMAKE_CUDA_ARCHITECTURES=75
SANITIZED := $(CHECKED) -DGRIDLENS_SANITIZE=address,undefined
INSTALL_PREFIX = $(patsubst ~/%,$(HOME)/%,$(PREFIX))
MICROHTTPD_TESTS := $(patsubst %,tests/api/test_%.py,http daemon tokens fairness recovery)
TRIALS = PYTHONPATH=tests/api $(PYTHON) -m trials
CLIENT_TESTS_OF_C := tests/clients -k '(test_cli or test_openapi) and not the_cases'

# $(call compile,FOLDER,CMAKE OPTIONS,BUILD OPTIONS)
compile = cmake -S . -B $(1) --log-level=WARNING -DCMAKE_CUDA_COMPILER="$$($(DEPENDENCIES) nvcc)" $(2) && \
	cmake --build $(1) --parallel "$$(nproc)" $(3)

# $(call check,FOLDER,CLIENTS' TESTS)
check = for program in $(1)/test_*; do $$program || exit 1; done; \
	GRIDLENSD=$(1)/gridlensd $(PYTHON) -m pytest -q tests/api && \
	GRIDLENSD=$(1)/gridlensd $(PYTHON) -m pytest -q $(2)

.PHONY: build build-tests run install package wheel test test-gpu test-microhttpd lint bench trials compare clean

build:
	@$(DEPENDENCIES) build
	@$(call compile,build,-DGRIDLENS_INSTALL_HEADERS=$(HEADERS))

run: build
	@exec build/gridlensd $(FLAGS)

# Builds as the caller, and takes sudo only for the copying. An earlier copying may have left its list to root.
install: build
	@rm -f build/install_manifest.txt
	@folder="$(DESTDIR)$(INSTALL_PREFIX)"; mkdir -p "$$folder" 2>/dev/null && [ -w "$$folder" ] && sudo= || sudo=sudo; \
	$$sudo env DESTDIR="$(DESTDIR)" cmake --install build --prefix "$(INSTALL_PREFIX)" && \
	echo "Installed gridlensd and gridlens in $$folder/bin"

# Both write to build/packages/.
package: build wheel
	cpack --config build/CPackConfig.cmake

wheel:
	@$(DEPENDENCIES) package
	@mkdir -p build
	PYTHONWARNINGS=ignore $(PYTHON) -m build --no-isolation --outdir build/packages clients/python >build/wheel.log
	@tail -n 1 build/wheel.log

build-tests:
	@$(DEPENDENCIES) build
	@$(DEPENDENCIES) test
	@$(call compile,build,-DGRIDLENS_TESTS=ON -DGRIDLENS_INSTALL_HEADERS=ON)

# Everything twice: as released, and under ASan and UBSan. Those check host code, so that pass hides the GPUs.
test: build-tests
	$(call check,build,tests/clients)
	$(PYTHON) -m pytest -q tests/install
	@$(call compile,build-sanitized,$(SANITIZED))
	export CUDA_VISIBLE_DEVICES= ASAN_OPTIONS=protect_shadow_gap=0; $(call check,build-sanitized,$(CLIENT_TESTS_OF_C))

test-gpu: build-tests
	PYTHON=$(PYTHON) tests/gpu.sh build

# The tests of the HTTP layer, on a build against libmicrohttpd 1.0.
test-microhttpd:
	@for part in build test microhttpd; do $(DEPENDENCIES) $$part || exit 1; done
	@$(call compile,build-microhttpd,$(CHECKED) -DGRIDLENS_WERROR=ON -DCMAKE_PREFIX_PATH="$(CURDIR)/.deps/microhttpd", \
		--target gridlensd gridlensd-faulty)
	ldd build-microhttpd/gridlensd | grep -F .deps/microhttpd/lib/libmicrohttpd
	GRIDLENSD=build-microhttpd/gridlensd $(PYTHON) -m pytest -q $(MICROHTTPD_TESTS)

lint:
	@for part in build test lint; do $(DEPENDENCIES) $$part || exit 1; done
	@$(call compile,build-lint,$(CHECKED) -DGRIDLENS_WERROR=ON -DGRIDLENS_BENCH=ON)
	$(FILES) '*.c' '*.h' '*.cu' '*.cuh' '*.cpp' | xargs clang-format-14 --dry-run --Werror
	$(FILES) '*.c' | xargs -P "$$(nproc)" -n 4 clang-tidy-14 -p build-lint --quiet
	.deps/lint/bin/ruff check
	.deps/lint/bin/ruff format --check
	mypy --strict cuda/core/generate_powers.py
	.deps/lint-clients/bin/mypy --strict clients/python/gridlens
	cd clients/web && export PATH="$(CURDIR)/.deps/lint-clients/bin:$$PATH" && npm ci --silent --ignore-scripts && npm run lint
	$(FILES) '*.sh' 'deploy/debian/*inst' 'deploy/debian/*rm' .ci/run | xargs shellcheck

# `make bench PARTS="peers memory"` runs some of it.
bench:
	@for part in build bench; do $(DEPENDENCIES) $$part || exit 1; done
	@$(call compile,build,-DGRIDLENS_BENCH=ON -Dsimdjson_DIR=$(CURDIR)/.deps/bench/lib/cmake/simdjson)
	PYTHONPATH=clients/python:tests/clients $(BENCH_PYTHON) tests/bench/run.py $(PARTS)

# `make trials PARTS="flood killed"` runs some of them. Without PARTS, the sanitizers and fuzzers follow.
trials: build-tests
	$(TRIALS) $(PARTS)
ifndef PARTS
	@$(call compile,build-sanitized,$(SANITIZED))
	GRIDLENS_BUILD=build-sanitized CUDA_VISIBLE_DEVICES= ASAN_OPTIONS=protect_shadow_gap=0 $(TRIALS) allocations
	@$(call compile,build-thread,$(CHECKED) -DGRIDLENS_SANITIZE=thread)
	GRIDLENS_BUILD=build-thread CUDA_VISIBLE_DEVICES= $(TRIALS) --quick mixed flood stalled
	tests/fuzz/run.sh
endif

# Beside NVIDIA's own tools. Needs a GPU, compute-sanitizer and ncu. Each part runs even if another fails.
compare: build
	@$(DEPENDENCIES) test
	@status=0; \
	$(PYTHON) tests/compare/sanitizer.py || status=1; \
	$(PYTHON) tests/compare/counters.py || status=1; \
	$(PYTHON) -m pytest -q -rsP tests/api/test_occupancy.py || status=1; \
	exit $$status

clean:
	rm -rf build build-sanitized build-thread build-lint build-microhttpd
