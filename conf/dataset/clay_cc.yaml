# Real, downloaded: the compression index of 1,243 soils from 13 sources
about: fine-grained soils, from the GitHub repository khl-hamdaoui/Cc-compression-index-dataset
path: clay_cc.xlsx
download:
  url: https://raw.githubusercontent.com/khl-hamdaoui/Cc-compression-index-dataset/3399e6156d12ec491921c532b0289f24f6a5694e/Cc%20compression%20index.xlsx
  checksum: 89c18951d450c07c2b0cf22ebdf4dc00a1f3f8027fd6e844b0a2c634ec3c60fd
sheet: Sheet1
target: Cc
inputs: [PL (%), PI (%), e0, w (%)]
group: Reference
category: Reference
