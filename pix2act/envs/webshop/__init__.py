"""WebShop (Yao et al., 2022) from pixels.

The task `webshop` is the built-in shop with a generated catalogue, `webshop:DIRECTORY` is the same shop with the
official data files, and `webshop:URL` is an official server.
"""
