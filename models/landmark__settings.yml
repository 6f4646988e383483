models:
  - name: landmark__settings
    description: One row with this build's identity and every setting, defaults filled in. Python models read it.
