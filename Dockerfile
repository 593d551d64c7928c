# For CUDA:  docker build -t speechner .
# For a CPU: docker build -t speechner --build-arg FLAVOUR=cpu .
FROM mambaorg/micromamba:2.0.5 AS kaldi
USER root
RUN micromamba create --yes --quiet --prefix /opt/speechner/kaldi --channel conda-forge "kaldi=5.5.1172=cpu*"

FROM python:3.11.9-slim-bookworm

ARG FLAVOUR=cuda
COPY . /usr/src/speechner
RUN /usr/src/speechner/docker/install.sh /opt/speechner "$FLAVOUR" \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 speechner \
    && install -d -m 1777 /corpora /work /cache
COPY --from=kaldi /opt/speechner/kaldi /opt/speechner/kaldi

ENV PATH=/opt/speechner/bin:$PATH \
    SPEECHNER_CACHE=/cache/speechner \
    HF_HOME=/cache/huggingface
USER speechner
VOLUME ["/corpora", "/work", "/cache"]
WORKDIR /work
ENTRYPOINT ["speechner"]
CMD ["--help"]
