# Tools live under .dev/. QGIS gets an environment of its own: rasterio's wheel fails under its PROJ data.
PYTHON ?= python3
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
VENV := .dev/venv
QGIS := $(CURDIR)/.dev/qgis
# Neither rasterio nor fiona, so that this stands for a stock install.
QGIS_PACKAGES := geopandas-base pyogrio pyproj shapely scipy jinja2 \
	pip pytest pytest-xdist hypothesis pillow
BUNDLED = $(shell grep -o '^[a-z_]*==[0-9.]*' .ci/bundled.txt)
IN_QGIS := .ci/in-qgis
LEFT_OUT = Left out: $(1). Put micromamba, mamba or conda on PATH to get QGIS from conda-forge.
SOURCE := __init__.py cli core plugin processing
export PROJ_NETWORK := OFF
export PATH := $(PATH):$(CURDIR)/.dev/libredwg/converters

.PHONY: demo install test test-all test-core test-qgis test-oldest-qgis test-windows lint zip scan clean

$(VENV)/ready: requirements-dev.txt
	$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'Python 3.11 or later is needed.')"
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	touch $@

.dev/qgis/ready: VERSIONS := qgis=3.44 python=3.12
.dev/qgis-3.40/ready: VERSIONS := qgis=3.40 python=3.11
# A checkout carries no copies of the bundled libraries, so the releases that the zip carries are installed.
.dev/qgis/ready .dev/qgis-3.40/ready: .ci/bundled.txt
	test -x $(@D)/bin/qgis_process || "$(or $(CONDA),micromamba)" create --yes --quiet --prefix "$(CURDIR)/$(@D)" \
		--override-channels --channel conda-forge $(VERSIONS) $(QGIS_PACKAGES)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check $(BUNDLED)
	touch $@

# LibreDWG brings a Python and a Perl of its own, so only its two converters go on PATH.
.dev/libredwg/ready:
	test -x $(@D)/bin/dwg2dxf || "$(or $(CONDA),micromamba)" create --yes --quiet --prefix "$(CURDIR)/$(@D)" \
		--override-channels --channel conda-forge libredwg
	mkdir -p $(@D)/converters
	ln -sf ../bin/dwg2dxf ../bin/dxf2dwg $(@D)/converters
	touch $@

# pip reads markers as this system's, so colorama and tzdata are named. Wine 8 lacks WMI and CopyFile2.
.dev/windows/ready: requirements-dev.txt | $(VENV)/ready
	rm -rf $(@D)/python
	"$(or $(CONDA),micromamba)" create --yes --quiet --prefix "$(CURDIR)/$(@D)/python" \
		--override-channels --channel conda-forge --platform win-64 python=3.12
	grep -Ev '^(bandit|detect-secrets|import-linter|mypy|ruff|selenium)' requirements-dev.txt > $(@D)/requirements.txt
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --no-compile --target $(@D)/python/Lib/site-packages \
		--platform win_amd64 --python-version 3.12 --only-binary=:all: -r $(@D)/requirements.txt colorama tzdata
	rm $(@D)/python/DLLs/_wmi.pyd
	echo "import _winapi; del _winapi.CopyFile2" > $(@D)/python/Lib/site-packages/sitecustomize.py
	touch $@

# mypy and import-linter name a package after its folder, and a checkout may have any name.
.dev/package/planreview:
	mkdir -p $@
	for part in $(SOURCE) metadata.txt examples styles; do ln -s ../../../$$part $@/$$part; done

install: $(VENV)/ready
	$(VENV)/bin/pip install --quiet --disable-pip-version-check .

demo: install $(if $(CONDA),.dev/qgis/ready)
	$(VENV)/bin/planreview example demo >/dev/null
	$(VENV)/bin/planreview review demo/creekside --office demo/office/office.toml --out demo/review
ifeq ($(CONDA),)
	@$(VENV)/bin/planreview exhibit demo/review --out demo/exhibit.pdf || echo "$(call LEFT_OUT,the hearing exhibit)"
else
	PLANREVIEW_QGIS="$(QGIS)" $(VENV)/bin/planreview exhibit demo/review --out demo/exhibit.pdf
endif

test: test-core test-qgis
	@command -v chromium >/dev/null && command -v chromedriver >/dev/null \
		|| echo "Left out: the tests of pages in a browser. Put chromium and chromedriver on PATH."
	@echo "Left out: the tests on QGIS 3.40. 'make test-all' runs them too, and needs xvfb-run."
	@echo "Left out: the tests on Windows' Python. 'make test-windows' runs them, and needs wine."

test-all: test-core test-qgis test-oldest-qgis

test-core: $(VENV)/ready $(if $(CONDA),.dev/libredwg/ready)
	$(VENV)/bin/pytest -q -n auto --ignore test/in_qgis

ifeq ($(CONDA),)
test-qgis:
	@echo "$(call LEFT_OUT,the tests of DWG and those that run in QGIS)"
else
# Intake, measures and terrain run again here, on QGIS's own GDAL and its raster bindings.
test-qgis: .dev/qgis/ready .dev/libredwg/ready
	$(IN_QGIS) python -m pytest -q -n 2 test/in_qgis test/intake test/measures test/terrain
endif

test-oldest-qgis: .dev/qgis-3.40/ready
	QGIS_ENVIRONMENT=qgis-3.40 xvfb-run -a -s "-screen 0 1400x900x24" $(IN_QGIS) python -m pytest -q -n 2 test/in_qgis

# WINDOWS_TESTS= runs every test that needs no QGIS or browser, which takes far longer.
WINDOWS_TESTS := -m windows
test-windows: .dev/windows/ready
	.ci/in-windows -m pytest -q -n 2 --ignore test/in_qgis --ignore test/pages $(WINDOWS_TESTS)

lint: $(VENV)/ready .dev/package/planreview
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	cd .dev/package && ../venv/bin/mypy --config-file ../../pyproject.toml -p planreview
	cd .dev/package && ../venv/bin/lint-imports --no-cache --config ../../pyproject.toml
	$(VENV)/bin/bandit --quiet --recursive $(SOURCE)

zip: $(VENV)/ready
	$(VENV)/bin/python .ci/make_zip.py dist

scan: $(VENV)/ready
	$(VENV)/bin/python .ci/scan_zip.py "$$($(VENV)/bin/python .ci/make_zip.py dist | tail -n 1)"

clean:
	rm -rf .dev demo dist
