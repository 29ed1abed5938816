# A thin front to the presets in CMakePresets.json: release, debug (sanitizers) and no-cuda.
PRESET ?= release
PREFIX ?= /usr/local
BUILD := build/$(PRESET)

.PHONY: all run test lint bench install clean configure-tests
.NOTPARALLEL:

all:
	@tools/setup.sh build
	cmake --preset $(PRESET) -DBUILD_TESTING=OFF
	cmake --build --preset $(PRESET)

run: all
	$(BUILD)/gpuvet test --device auto

configure-tests:
	@tools/setup.sh build test
	cmake --preset $(PRESET) -DBUILD_TESTING=ON

test: configure-tests
	cmake --build --preset $(PRESET)
	ctest --preset $(PRESET)

lint: configure-tests
	@tools/setup.sh lint
	tools/lint.sh

# make bench PEER=path/to/cuda_memtest also runs that program.
bench: configure-tests
	cmake --build --preset $(PRESET) --target benchmarks
	python3 -B bench/run.py --build $(BUILD) $(if $(PEER),--peer "$(PEER)")

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX)"

clean:
	rm -rf build
