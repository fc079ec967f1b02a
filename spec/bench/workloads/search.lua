--- A search of the orders' entity, against FTS5 on the same rows in a plain SQLite table. The first
--- search includes writing the index.
local COLUMNS = "order_no, customer, due, amount, status, city, product_id, contact, product, details, _conflicts"
local INDEX = "CREATE VIRTUAL TABLE words USING fts5(%s, content = v_order);"
  .. "INSERT INTO words (words) VALUES ('rebuild');"

local LM_BUILD = "lm build job.lua"
local LM_SEARCH = "lm search --table Order nozzle shipped -o csv | tail -n +2 | cut -d, -f3 > out.csv"
local PLAIN_BUILD = LM_BUILD .. " && sqlite3 plain.db '.import --csv out.csv v_order'"
local PLAIN_INDEX = "sqlite3 plain.db < index.sql"
local PLAIN_SEARCH = [[sqlite3 plain.db "SELECT * FROM words('nozzle shipped')" | grep ^SO- | cut -d'|' -f1 > out.csv]]

local function search(name, lm, plain)
  lm.name, plain.name = "lm", "SQLite"
  return {
    name = name,
    data = "orders",
    folder = "orders",
    files = { ["index.sql"] = INDEX:format(COLUMNS) },
    lm,
    plain,
  }
end

return {
  search(
    "search-first",
    { setup = LM_BUILD, command = LM_SEARCH },
    { setup = PLAIN_BUILD, command = PLAIN_INDEX .. " && " .. PLAIN_SEARCH }
  ),
  search(
    "search-again",
    { setup = LM_BUILD .. " && " .. LM_SEARCH, command = LM_SEARCH },
    { setup = PLAIN_BUILD .. " && " .. PLAIN_INDEX, command = PLAIN_SEARCH }
  ),
}
