ARG BASE_IMAGE=python:3.11-slim
FROM ${BASE_IMAGE}

LABEL org.opencontainers.image.title="code-review-env" \
      org.opencontainers.image.description="An OpenEnv server for code review" \
      org.opencontainers.image.licenses="MIT"

ENV PATH=/opt/venv/bin:$PATH \
    PIP_NO_CACHE_DIR=1 \
    PIP_DISABLE_PIP_VERSION_CHECK=1

# For tasks whose code starts subprocesses. docs/deploy.md says what lets it make namespaces.
RUN apt-get update && apt-get install -y --no-install-recommends bubblewrap \
    && rm -r /var/lib/apt/lists/*

COPY requirements.txt /tmp/requirements.txt
RUN python3 -m venv /opt/venv && pip install -r /tmp/requirements.txt

COPY . /tmp/source
# A Hugging Face Space runs its container as user 1000.
RUN pip install --no-deps /tmp/source && rm -r /tmp/source && useradd --uid 1000 --create-home app

# OpenEnv's cloud providers look for the manifest here, and start its `app` from beside it.
COPY openenv.yaml /app/env/
COPY server/app.py /app/env/server/
COPY validation /app/env/validation

USER 1000
WORKDIR /home/app
# A Space connects to 7860, and OpenEnv's providers to 8000.
ENV CODE_REVIEW_ENV_HOST=0.0.0.0 \
    PORT=7860 \
    CODE_REVIEW_ENV_SECOND_PORT=8000 \
    PYTHONUNBUFFERED=1
EXPOSE 7860 8000

HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import os, urllib.request as r; r.urlopen('http://127.0.0.1:%s/health' % os.environ['PORT'])"]

CMD ["code-review-env", "serve"]
