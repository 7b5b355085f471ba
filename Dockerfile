FROM python:3.12.11-slim-bookworm

WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY converters converters
COPY backend backend
RUN pip install --no-cache-dir --constraint constraints.txt . \
    && useradd --uid 1001 --create-home cellrole \
    && install --directory --owner cellrole --mode 700 /data

USER cellrole
WORKDIR /data
ENV CELLROLE_HOME=/data
ENTRYPOINT ["cellrole"]
CMD ["serve", "--host", "0.0.0.0"]
