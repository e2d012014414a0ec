# One image for the API and for workers. `--build-arg DEVICE=cpu` leaves out all that a GPU needs.
ARG BASE=python:3.11-slim

FROM $BASE AS build
ARG DEVICE=cuda
ARG TORCH_CPU_INDEX=https://download.pytorch.org/whl/cpu
WORKDIR /source
COPY constraints.txt ./
# PyPI's PyTorch brings its own CUDA libraries.
RUN python -m venv /opt/kgmodels \
    && if [ "$DEVICE" = cpu ]; then set -- --no-deps --index-url "$TORCH_CPU_INDEX"; fi \
    && /opt/kgmodels/bin/pip install --no-cache-dir --constraint constraints.txt "$@" torch
COPY . .
RUN /opt/kgmodels/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM $BASE
ARG DEVICE=cuda
# Triton, which runs the GPU kernels, builds its launchers with a C compiler.
RUN if [ "$DEVICE" != cpu ]; then \
        apt-get update \
        && apt-get install --yes --no-install-recommends gcc libc6-dev \
        && rm -r /var/lib/apt/lists/*; \
    fi \
    && useradd --create-home --uid 10001 kgmodels
COPY --from=build /opt/kgmodels /opt/kgmodels
ENV PATH=/opt/kgmodels/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/kgmodels
EXPOSE 8000
CMD ["kgmodels", "serve", "--host", "0.0.0.0"]
