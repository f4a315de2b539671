component:
  read:
    connection: books
    local_file:
      path: bank/
  tests:
    columns:
      amount: [not_null]
