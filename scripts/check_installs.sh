#!/bin/sh
# Installs a wheel and a git URL, each into a clean environment outside the checkout, and runs the
# documented recipes with each. The git URL has what is committed. Needs a package index.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
python=$checkout/.venv/bin/python
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$python" -m pip wheel --quiet --no-deps --wheel-dir "$scratch" "$checkout"
for source in "$scratch"/herdr-*.whl "git+file://$checkout"; do
  "$python" -m venv --clear "$scratch/venv"
  "$scratch/venv/bin/python" -m pip install --quiet "$source"
  echo "Installed from $source"
  INSTALLED_HERDR=$scratch/venv/bin/herdr \
    "$python" -m pytest -q "$checkout/tests/integration/test_recipes.py" -k recipe_prints
done
