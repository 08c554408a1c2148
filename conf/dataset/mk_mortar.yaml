# Real, downloaded: 231 strengths of 65 metakaolin mortars
about: metakaolin mortars, from the GitHub repository engrsaudkhan/predictions-saud-1
path: mk_mortar.xlsx
download:
  url: https://raw.githubusercontent.com/engrsaudkhan/predictions-saud-1/0c827404712be1fc411bad2baa1898a5f64dda68/MK.xlsx
  checksum: b148c2457c459ef45af7a0f0c6755aac61d4c6b20af017708d41d87e739eca4e
sheet: MK
target: CS (Mpa)
inputs: [Age, Dia, MK/B, W/B, B/S]
group: [Dia, MK/B, W/B, B/S]
units: {Age: days, MK/B: "%", CS (Mpa): MPa}
