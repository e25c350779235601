FROM python:3.11-slim

# PyPI's PyTorch runs on the CPU, and on CUDA where the container is given a GPU. For a much
# smaller image, or another CUDA version, name the index that PyTorch's own install page gives.
ARG TORCH_INDEX=""

# Dependencies first, so that a change to the code does not install PyTorch again.
WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} torch torchvision \
    && pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir '.[oidc,onnx,team]' \
    && useradd --create-home --uid 10001 samekind \
    && install -d -o samekind /data

USER 10001
WORKDIR /data
ENV SAMEKIND_HOME=/data HF_HOME=/data/models PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=2m CMD ["python", "-c", \
    "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
ENTRYPOINT ["samekind"]
CMD ["start", "--host", "0.0.0.0", "--no-browser"]
