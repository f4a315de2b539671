project: depot
inputs:
  - dataset: stock.csv
exports:
  - name: monthly
    file: depot.xlsx
    dated: true
    max_privacy: P4
    sources_sheet: true
    tables:
      - output: unified_dataset
        sheet: In stock
        without: [origin_source_name, origin_entity_id, tamr_id]
        filters:
          - { column: quantity, operator: greater, value: 0 }
        sort:
          - { column: quantity, descending: true }
      - dataset: partners.csv
        columns: [name]
