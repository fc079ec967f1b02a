--- Describes the routes in OpenAPI 3.1.
local TEXT, COUNT = { type = "string" }, { type = "integer" }

---@param properties table<string, table>
---@return table
local function object(properties)
  return { type = "object", properties = properties }
end

---@param items table
---@return table
local function list(items)
  return { type = "array", items = items }
end

local ROW = {
  type = "object",
  description = "Values by column. A number is a string, so that it stays exact.",
  additionalProperties = { type = { "string", "array", "null" } },
}
local COLUMNS = list(object { name = TEXT, type = TEXT, label = TEXT, description = TEXT })

local SHAPES = {
  Tables = list(object { name = TEXT, table = TEXT, kind = TEXT, rows = COUNT, description = TEXT }),
  Table = object {
    name = TEXT,
    table = TEXT,
    description = TEXT,
    rows = COUNT,
    key = list(TEXT),
    zone = TEXT,
    columns = COLUMNS,
    has_conflicts = { type = "boolean", description = "Whether it has the column _conflicts." },
    conflicts = list(object { column = TEXT, rows = COUNT }),
  },
  Page = object {
    total = COUNT,
    offset = COUNT,
    next = { type = { "integer", "null" }, description = "The offset of the next page, if there is one." },
    rows = list(ROW),
    details = list(object {
      conflicts = list(object { column = TEXT, values = list(object { src = TEXT, value = TEXT }) }),
      sources = list(object { src = TEXT, row = ROW }),
      more = COUNT,
    }),
  },
  Report = object {
    entity = TEXT,
    rows = TEXT,
    keys = TEXT,
    in_all = TEXT,
    keyless = TEXT,
    open = TEXT,
    sources = list(ROW),
    columns = list(ROW),
    lookups = list(ROW),
    totals = list(ROW),
  },
  Schema = list(object { name = TEXT, table = TEXT, kind = TEXT, description = TEXT, columns = COLUMNS }),
  OpenAPI = { type = "object" },
  Error = object { status = COUNT, error = TEXT },
}

local NAME =
  { name = "name", ["in"] = "path", required = true, schema = TEXT, description = "A table, by either name." }

---@param shape string
---@param description string
---@return table
local function response(shape, description)
  local schema = { ["$ref"] = "#/components/schemas/" .. shape }
  return { description = description, content = { ["application/json"] = { schema = schema } } }
end

---@param routes lm.Route[]
---@return table
return function(routes)
  local paths = {}
  for _, route in ipairs(routes) do
    local parameters = { route.path:find "{name}" and NAME }
    for _, one in ipairs(route.parameters) do
      parameters[#parameters + 1] = {
        name = one.name,
        ["in"] = "query",
        required = one.required,
        schema = one.schema,
        description = one.description,
      }
    end
    local responses = { ["200"] = response(route.gives, "The answer."), default = response("Error", "A refusal.") }
    paths[route.path] = { get = { summary = route.summary, parameters = parameters, responses = responses } }
  end
  return {
    openapi = "3.1.0",
    info = { title = "lm", version = require("lm").version },
    security = { { token = {} } },
    paths = paths,
    components = { schemas = SHAPES, securitySchemes = { token = { type = "http", scheme = "bearer" } } },
  }
end
