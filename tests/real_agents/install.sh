#!/bin/sh
# Installs Node 26 and the pinned agent CLIs of package.json into .tools/agents.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
root=${1:-$here/../../.tools/agents}
mkdir -p "$root"
cd "$root"
cmp -s "$here/package.json" installed.json && exit 0

# The jail sees only this directory and the system's, so Node has to live in here.
is_26() { "$1" --version 2>/dev/null | grep -q '^v26\.'; }
if ! is_26 node/bin/node && is_26 node; then
  mkdir -p node/bin
  cp "$(node -p process.execPath)" node/bin/node
fi
if ! is_26 node/bin/node; then
  if ! command -v micromamba >/dev/null; then
    echo "install.sh: needs a self-contained Node 26 on PATH, or micromamba to fetch one" >&2
    exit 1
  fi
  rm -rf node
  micromamba create --quiet --yes --prefix "$PWD/node" --channel conda-forge nodejs=26
fi

cp "$here/package.json" package.json
PATH=$PWD/node/bin:$PATH npm install --no-audit --no-fund --no-package-lock --ignore-scripts
# Install scripts may start their CLI, so they too run in the jail.
for script in @anthropic-ai/claude-code/install.cjs opencode-ai/postinstall.mjs; do
  AGENTS=$PWD "$here/jail.sh" node "$PWD/node_modules/$script"
done
cp package.json installed.json
