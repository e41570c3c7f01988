#!/bin/sh
# Installs Node 22 and the pinned agent CLIs of package.json into .tools/agents.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
root=${1:-$here/../../.tools/agents}
mkdir -p "$root"
cd "$root"
cmp -s "$here/package.json" installed.json && exit 0

# The jail sees only this directory and the system's, so Node has to live in here.
if [ ! -x node/bin/node ]; then
  if node --version 2>/dev/null | grep -q '^v22\.'; then
    mkdir -p node/bin
    cp "$(node -p process.execPath)" node/bin/node
  elif command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$PWD/node" --channel conda-forge nodejs=22
  else
    echo "install.sh: needs Node 22 on PATH, or micromamba to fetch it" >&2
    exit 1
  fi
fi

cp "$here/package.json" package.json
PATH=$PWD/node/bin:$PATH npm install --no-audit --no-fund --no-package-lock --ignore-scripts
# Install scripts may start their CLI, so they too run in the jail.
for script in @anthropic-ai/claude-code/install.cjs opencode-ai/postinstall.mjs; do
  AGENTS=$PWD "$here/jail.sh" node "$PWD/node_modules/$script"
done
cp package.json installed.json
