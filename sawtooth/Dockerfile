# The transaction processor, and `sdgrank network`. Build from the repository's root:
#   docker build -f sawtooth/Dockerfile -t sdgrank-processor .
# The SDK's secp256k1 has a wheel for x86-64 with glibc, on Python up to 3.13.
FROM python:3.13-slim

# .dockerignore admits the package alone.
COPY . /src
RUN pip install --no-cache-dir "/src[processor,sawtooth]"

USER nobody
ENTRYPOINT ["sdgrank", "processor"]
