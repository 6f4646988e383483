BIN := .venv/bin
UV := .bootstrap/bin/uv
SYNC := UV_PROJECT_ENVIRONMENT=.venv $(UV) sync --locked --inexact --compile-bytecode

.PHONY: build setup test test-nights lint dbt-utils build-spark test-spark java test-warehouses

build: setup
	$(BIN)/dbt build

setup: .venv/.synced

test: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 --dist=loadfile -m "not nights"

test-nights: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 --dist=loadfile -m nights

# sqlfluff reads models as they compile for the demo, so it needs a build. With the whole feature library,
# landmark__features is too long for it, so a second pass reads that model with the declared features alone.
lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	test -f warehouse/landmark.duckdb || $(BIN)/dbt build
	$(BIN)/sqlfluff lint models tests
	LANDMARK_HOME=target/lint $(BIN)/dbt --quiet build --select +landmark__feature_plan +landmark__unknown_windows \
		--exclude test_type:unit --vars '{landmark_default_features: false}'
	LANDMARK_HOME=target/lint $(BIN)/sqlfluff lint models/features/landmark__features.sql

# Installs dbt-utils and builds with its tests. DBT_UTILS takes any entry of a packages.yml, such as a git mirror.
DBT_UTILS ?= {package: dbt-labs/dbt_utils, version: [">=1.3.0", "<2.0.0"]}
dbt-utils: setup
	echo 'packages: [$(DBT_UTILS)]' > packages.yml
	$(BIN)/dbt deps || { rm -f packages.yml package-lock.yml; exit 1; }
	$(BIN)/dbt build --vars '{landmark_dbt_utils: true}'

build-spark: java .venv/.spark-synced
	$(BIN)/dbt build --target spark

test-spark: java .venv/.spark-synced
	OMP_NUM_THREADS=1 $(BIN)/pytest tests/spark

# Postgres is a real server, which must be installed. Snowflake and BigQuery are local stand-ins.
test-warehouses: .venv/.warehouses-synced .stand-ins/.synced
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 --dist=loadfile tests/warehouses

# Checked first, since Spark is a large download.
java:
	@"$${JAVA_HOME:+$$JAVA_HOME/bin/}java" -version > /dev/null 2>&1 || \
	{ echo "Landmark: Spark needs Java 17 or later. Install it, and put it on PATH or set JAVA_HOME." >&2; exit 1; }

$(UV):
	python3 -m venv .bootstrap
	.bootstrap/bin/pip install --quiet uv

.venv/.synced: pyproject.toml uv.lock | $(UV)
	$(SYNC) --extra examples
	touch $@

.venv/.spark-synced: .venv/.synced
	$(SYNC) --extra spark
	touch $@

.venv/.warehouses-synced: .venv/.synced
	$(SYNC) --extra postgres --extra snowflake --extra bigquery
	touch $@

# Each stand-in needs versions of its own. The second would download DuckDB's spatial extension at every start.
.stand-ins/.synced: | $(UV)
	$(UV) venv --quiet --clear .stand-ins/snowflake
	$(UV) pip install --quiet --python .stand-ins/snowflake 'fakesnow[server]==0.12.1' 'snowflake-connector-python<5' \
		duckdb==2.0.1 sqlglot==30.22.0
	$(UV) venv --quiet --clear .stand-ins/bigquery
	$(UV) pip install --quiet --python .stand-ins/bigquery bqemulator==1.4.0 numpy duckdb==1.5.5 sqlglot==30.11.0 \
		duckdb-extensions==1.5.5 duckdb-extension-spatial==1.5.5
	HOME=$(CURDIR)/.stand-ins .stand-ins/bigquery/bin/python -c "import duckdb_extensions as each; each.import_extension('spatial')"
	touch $@
