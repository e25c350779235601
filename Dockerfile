FROM python:3.11-slim

# Dependencies first, so that a change to the code does not install PyTorch again.
WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir '.[team]' \
    && useradd --create-home samekind \
    && install -d -o samekind /data

USER samekind
WORKDIR /data
ENV SAMEKIND_HOME=/data HF_HOME=/data/models
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["samekind"]
CMD ["start", "--host", "0.0.0.0", "--no-browser"]
