FROM python:3.11-slim AS packages
ENV PYTHONUNBUFFERED=1 EPITHET_DATA=/home/epithet/data
RUN useradd --create-home epithet
WORKDIR /source
COPY requirements.txt .
RUN --mount=type=cache,target=/root/.cache/pip pip install --requirement requirements.txt
COPY . .

# With PyTorch, which uses a GPU where the container has one.
FROM packages AS model
RUN --mount=type=cache,target=/root/.cache/pip pip install '.[model]'
USER epithet
WORKDIR /home/epithet
# A volume that is mounted here takes this folder's owner.
RUN mkdir .cache

FROM packages AS web
RUN --mount=type=cache,target=/root/.cache/pip pip install .
USER epithet
WORKDIR /home/epithet
