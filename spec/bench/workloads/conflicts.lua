--- Rules, decisions, the worklist and explain on the orders entity, each beside a plain build.
local RULED = [[
sed 's/^    zone = .*/& columns = { \
  city = { ignore = { "case", "accents", "spaces" } }, status = { prefer = "t_partner", conflicts = false }, \
  amount = { tolerance = "0.01", pick = "max" }, due = { tolerance = 1, follow = "amount" } },/' job.lua > ruled.lua]]

local BUILD = "lm build job.lua"

--- Takes the partner's side in every cell.
local FILLED = BUILD
  .. " && lm conflicts list --cells -o csv --source t_partner | sed 's/,,,,k/,t_partner,,,k/' > work.csv"
local IMPORT = "lm conflicts import work.csv"

--- An export is written whole after any change, which would hide what a decision costs.
local UNEXPORTED = "sed 's/^return lm.export {/return ({/; $s/.*/}).table/' job.lua > bare.lua && lm build bare.lua"

local function beside_build(name, setup, command, baseline)
  local count = "lm get Order --columns order_no -o csv | wc -l"
  baseline = baseline or { command = BUILD }
  baseline.name, baseline.result = "lm build", count
  return {
    name = name,
    data = "orders",
    folder = "orders",
    { name = "lm", setup = setup, command = command, result = count },
    baseline,
  }
end

local FORCED = "lm build --force job.lua"
local WITH_KEY = UNEXPORTED .. " && lm conflicts list --cells --column amount -o csv | sed -n 2p | cut -d, -f2 > key"

return {
  beside_build("conflicts-rules", RULED, "lm build ruled.lua"),
  beside_build("conflicts-import", FILLED, IMPORT),
  beside_build("conflicts-decided", FILLED .. " && " .. IMPORT, FORCED, { setup = BUILD, command = FORCED }),
  beside_build("conflicts-worklist", BUILD, "lm conflicts list --cells -o csv > work.csv"),
  beside_build("conflicts-explain", WITH_KEY, 'lm explain Order "$(cat key)"'),
  beside_build("conflicts-decide", WITH_KEY, 'lm conflicts decide Order "$(cat key)" amount --value 1 --reason test'),
}
