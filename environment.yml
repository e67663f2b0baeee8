# conda env create -f environment.yml && conda activate cwvae
# conda-forge's TensorFlow Probability is too old, so conda gives Python and pip gives the rest.
name: cwvae
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[lab,dev]
