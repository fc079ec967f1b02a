-- Unlike lm, this assumes that no source lists an order twice, and stores nothing.
SET preserve_insertion_order = false;

CREATE MACRO claim(source, value) AS '{"src": "' || source || '", "value": ' || to_json(value) || '}';
CREATE MACRO conflict(name, erp, partner) AS
  '"' || name || '": [' || claim('t_erp', erp) || ', ' || claim('t_partner', partner) || ']';
CREATE MACRO all_claims(name, value, line) AS
  '"' || name || '": [' || array_to_string(list_transform(
    list_sort(list((line, value))), lambda pair: claim('t_products', pair[2])), ', ') || ']';
CREATE MACRO shortest(amount) AS rtrim(rtrim(amount::VARCHAR, '0'), '.');

-- Converting each row's time with ICU would take longer than the rest of the job.
CREATE TEMP TABLE offsets AS
  SELECT hour, (hour AT TIME ZONE 'Europe/Paris' AT TIME ZONE 'UTC') - hour AS to_utc
  FROM generate_series(TIMESTAMP '2024-01-01', TIMESTAMP '2027-01-02', INTERVAL 1 HOUR) AS series(hour);

CREATE TEMP TABLE listed AS FROM read_csv('products.csv', all_varchar = true) WITH ORDINALITY;
CREATE TEMP TABLE products AS
  SELECT id, name AS product, description AS details, NULL::VARCHAR AS duplicates
  FROM listed QUALIFY count(*) OVER (PARTITION BY id) = 1
  UNION ALL
  SELECT id, NULL, NULL, all_claims('product', name, ordinality) || ', ' || all_claims('details', description, ordinality)
  FROM listed GROUP BY id HAVING count(*) > 1;

CREATE VIEW erp AS
  SELECT * EXCLUDE (hour, to_utc), due_at + to_utc AS erp_due
  FROM read_csv('erp.csv', header = true, auto_detect = false, columns = {
    order_no: 'TEXT', customer: 'TEXT', due_at: 'TIMESTAMP', amount: 'DECIMAL(18, 4)',
    status: 'TEXT', city: 'TEXT', product_id: 'TEXT'
  }) LEFT JOIN offsets ON hour = date_trunc('hour', due_at);

CREATE VIEW partner AS
  SELECT * EXCLUDE (hour, to_utc), day + to_utc AS partner_due
  FROM read_csv('partner.csv', header = true, auto_detect = false, dateformat = '%d/%m/%Y', columns = {
    ref: 'TEXT', day: 'DATE', total: 'DECIMAL(18, 4)', state: 'TEXT', town: 'TEXT', contact: 'TEXT'
  }) LEFT JOIN offsets ON hour = day::TIMESTAMP;

COPY (
  SELECT
    ifnull(order_no, ref) AS order_no,
    customer,
    ifnull(erp_due, partner_due).strftime('%Y-%m-%dT%H:%M:%SZ') AS due,
    shortest(ifnull(amount, total)) AS amount,
    ifnull(status, state) AS status,
    ifnull(city, town) AS city,
    product_id, contact, product, details,
    '{' || concat_ws(', ',
      if(due_at::DATE != day, conflict('due', erp_due || '+00', partner_due || '+00'), NULL),
      if(erp.amount != total, conflict('amount', shortest(erp.amount), shortest(total)), NULL),
      if(erp.status != state, conflict('status', erp.status, state), NULL),
      if(erp.city != town, conflict('city', erp.city, town), NULL),
      duplicates
    ) || '}' AS _conflicts
  FROM erp
  FULL JOIN partner ON order_no = ref
  LEFT JOIN products ON product_id = id
  ORDER BY 1
) TO 'out.csv';
