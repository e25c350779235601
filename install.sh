#!/bin/sh
# Installs SameKind for the Python that is given. `make run` and `make install` call it.
set -eu
python=$1

has_torch() {
  "$python" -c 'import importlib.util as u, sys; sys.exit(not u.find_spec("torch"))'
}

# uv knows where PyTorch keeps its CPU build. What that depends on is left to pip, and its settings.
install_cpu_build() {
  "$python" -m pip install --quiet 'uv>=0.8' &&
    "$python" -m uv pip install --python "$python" --torch-backend cpu --no-deps \
      $(grep -Eo '^torch(vision)?[<>=][^ ]*' requirements.txt)
}

USUAL="PyTorch with its CUDA libraries (about 3 GB)"
if has_torch; then
  echo "PyTorch is installed already."
elif [ "$(uname -s)" != Linux ]; then
  echo "Downloading PyTorch (about 100 MB)."
elif nvidia-smi -L >/dev/null 2>&1; then
  echo "An NVIDIA card was found. Downloading $USUAL."
else
  echo "No NVIDIA card was found. Downloading PyTorch's CPU build (about 200 MB)."
  install_cpu_build || echo "The CPU build could not be fetched. Downloading $USUAL instead."
fi
echo "Installing SameKind and the other libraries that it needs (about 300 MB the first time)."
"$python" -m pip install --editable .
