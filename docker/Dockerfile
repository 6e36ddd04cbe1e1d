# From the top of the checkout:
#   docker build -f docker/Dockerfile -t onscene:cpu .
#   docker build -f docker/Dockerfile -t onscene:cuda --build-arg DEVICE=cuda .
ARG DEVICE=cpu

FROM python:3.11-slim-bookworm AS base
RUN python -m venv /opt/onscene
ENV PATH=/opt/onscene/bin:$PATH PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1

FROM base AS torch-cpu
COPY constraints.txt /tmp/
RUN pip install --no-deps --index-url https://download.pytorch.org/whl/cpu -c /tmp/constraints.txt torch torchvision

# PyPI's torch brings the CUDA libraries with it. The driver comes from the host.
FROM base AS torch-cuda
COPY constraints.txt /tmp/
RUN pip install -c /tmp/constraints.txt torch torchvision

FROM torch-${DEVICE}
RUN --mount=type=bind,target=/source pip install -c /source/constraints.txt /source
RUN useradd --uid 1000 --create-home onscene && install -d -o onscene -g onscene -m 700 /data /cache
USER 1000
WORKDIR /home/onscene
ENV ONSCENE_DATA=/data XDG_CACHE_HOME=/cache
VOLUME /data /cache
EXPOSE 8000
CMD ["onscene", "serve", "--host", "0.0.0.0"]
