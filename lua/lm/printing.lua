--- The metatable of a list of rows with these columns, which then prints as a table.

---@param columns { name: string, type: lm.Type }[]
---@return table
return function(columns)
  return {
    columns = columns,
    __tostring = function(rows)
      return require("lm.write.table").render_rows(columns, rows)
    end,
  }
end
