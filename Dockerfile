# One image for the API and for workers. PyPI's PyTorch brings its own CUDA libraries.
FROM python:3.11-slim AS build
WORKDIR /source
COPY constraints.txt ./
RUN python -m venv /opt/kgmodels \
    && /opt/kgmodels/bin/pip install --no-cache-dir --constraint constraints.txt torch
COPY . .
RUN /opt/kgmodels/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
# Triton, which runs the GPU kernels, builds its launchers with a C compiler.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends gcc libc6-dev \
    && rm -r /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 kgmodels
COPY --from=build /opt/kgmodels /opt/kgmodels
ENV PATH=/opt/kgmodels/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/kgmodels
EXPOSE 8000
CMD ["kgmodels", "serve", "--host", "0.0.0.0"]
