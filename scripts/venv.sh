#!/usr/bin/env bash
# Brings .venv up to date with requirements.txt. uv's cache makes a second PyTorch quick.
set -euo pipefail

stamp=.venv/requirements.txt
if [[ -x .venv/bin/python ]] && cmp -s requirements.txt $stamp; then exit; fi

echo "Installing requirements.txt into .venv"
if [[ ! -x .venv/bin/python || ! -x .venv/bin/uv ]]; then
  python3 -m venv --clear .venv
  .venv/bin/python -m pip install --quiet --disable-pip-version-check uv
fi
.venv/bin/uv pip install --quiet --python .venv/bin/python --requirements requirements.txt
cp requirements.txt $stamp
