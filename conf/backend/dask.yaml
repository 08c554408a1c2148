# A Dask cluster at backend.address, or a local one on 127.0.0.1
name: dask
address: null
