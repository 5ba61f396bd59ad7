ARG BASE_IMAGE=python:3.11-slim
FROM ${BASE_IMAGE}

LABEL org.opencontainers.image.title="code-review-env" \
      org.opencontainers.image.description="An OpenEnv server for code review" \
      org.opencontainers.image.licenses="MIT"

ENV PATH=/opt/venv/bin:$PATH \
    PIP_NO_CACHE_DIR=1 \
    PIP_DISABLE_PIP_VERSION_CHECK=1

COPY requirements.txt /tmp/requirements.txt
RUN python3 -m venv /opt/venv && pip install -r /tmp/requirements.txt

COPY . /tmp/source
# A Hugging Face Space runs its container as user 1000.
RUN pip install --no-deps /tmp/source && rm -r /tmp/source && useradd --uid 1000 --create-home app

USER 1000
WORKDIR /home/app
ENV CODE_REVIEW_ENV_HOST=0.0.0.0 \
    PORT=7860 \
    PYTHONUNBUFFERED=1
EXPOSE 7860

HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import os, urllib.request as r; r.urlopen('http://127.0.0.1:%s/health' % os.environ['PORT'])"]

CMD ["code-review-env", "serve"]
