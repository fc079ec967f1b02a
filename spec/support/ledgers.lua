--- Two typed exports that disagree in many ways, in a scratch folder, and a manifest for them.
local scratch = require "spec.support.scratch"

local ERP = [[
id,name,amount,due,paid,zip
007,=Acme,1200.5,2026-07-03,true,01000
2,Globex,50,2026-07-04,false,75001
3,Initech,9,2026-07-05,true,4000
]]

local CRM = [[
id,name,amount,due,paid,zip
2,Globex SA,50.02,2026-07-24,true,75001
3,Initech,9,2026-07-05,true,4000
007,Acme,1500,2026-07-03,true,01001
]]

local MANIFEST = [[
local lm = require "lm"
local hooks = lm.hooks
local function source(name)
  local typed = { hooks.parse_number "amount", hooks.parse_date "due", hooks.parse_boolean { column = "paid" } }
  return { table = lm.connector { name = name, from = lm.csv(name .. ".csv"), hooks = typed } }
end
local entity = lm.entity { name = "Bill", match = "id", sources = { source "erp", source "crm" }, %s }
return %s
]]

--- `fields` are more of the entity's, and `returned` is an expression that may use `entity`.
return function(fields, returned)
  local manifest = MANIFEST:format(fields or "", returned or "entity")
  return scratch { ["erp.csv"] = ERP, ["crm.csv"] = CRM, ["bills.lua"] = manifest }
end
