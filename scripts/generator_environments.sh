#!/usr/bin/env bash
# Installs the libraries of the ready generators that need neither PyTorch nor R, each in an
# environment of its own under the given folder. Their pins conflict.
set -euo pipefail
python=$1 folder=$2

install() {
  local environment=$folder/$1
  shift
  [ -d "$environment" ] || "$python" -m venv --without-pip "$environment"
  "$python" -m pip --python "$environment/bin/python" install --quiet --no-compile "$@"
}

install dpmm dpmm==0.1.9 &
dpmm=$!
install datasynthesizer DataSynthesizer==0.1.13 "numpy<2" "pandas<2.3" &
datasynthesizer=$!
# SDV's copulas and HMA run without ctgan and deepecho, which bring PyTorch.
install sdv boto3 cloudpickle copulas graphviz "pandas<3" platformdirs pyyaml rdt sdmetrics tqdm
install sdv --no-deps sdv==2.0.0
wait "$dpmm"
wait "$datasynthesizer"
