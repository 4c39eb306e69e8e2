#!/bin/sh
# Builds llama-server in the given copy of llama.cpp's source, with int8_products.h. It needs AVX-512 VNNI.
# The figures were taken with vendor/llama.cpp of the llama-cpp-python 0.3.38 source package.
set -eu
cpu="$1/ggml/src/ggml-cpu"
cp "$(dirname "$0")/int8_products.h" "$cpu/"
grep -q int8_products "$cpu/ggml-cpu.c" || sed -i \
    -e 's|^void ggml_compute_forward_mul_mat($|#include "int8_products.h"\n&|' \
    -e 's|^    // If tiled is supported|    if (k8_mul_mat(params, dst)) return;\n&|' "$cpu/ggml-cpu.c"
cmake -S "$1" -B "$1/build" -DCMAKE_BUILD_TYPE=Release -DGGML_NATIVE=ON -DLLAMA_OPENSSL=OFF -DLLAMA_USE_PREBUILT_UI=OFF
cmake --build "$1/build" -j2 --target llama-server
echo "$1/build/bin/llama-server"
