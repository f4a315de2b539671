component:
  read:
    connection: books
    local_file:
      path: ledger/
  tests:
    columns:
      entry: [unique]
      amount: [not_null]
