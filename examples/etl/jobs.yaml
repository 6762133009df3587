# yaml-language-server: $schema=../../jobs.schema.json
# Each night, sums a shop's orders by country and by product. The guide is docs/etl.md.
name: etl

pools:
  - name: warehouse
    maxRunning: 2

workflows:
  - name: etl
    steps:
      - name: extract
        target:
          command:
            env: &env { ETL_DIR: { fromEnv: ETL_DIR } }
            command: |
              set -eu
              work="$ETL_DIR/work/$CRONFIRE_DATE"
              mkdir -p "$work"
              rows=0
              while IFS=, read -r id country product cents; do
                echo "$country,$product,$cents" >&3
                echo "Read order $id"
                rows=$((rows + 1))
              done < "$ETL_DIR/source/$CRONFIRE_DATE.csv" 3> "$work/orders.csv"
              echo "{\"rows\": $rows}" > "$CRONFIRE_OUTPUT"

      - name: by-country
        policy: { maxAttempts: 3 }
        target:
          command:
            env: *env
            command: |
              set -eu
              # Stands in for a service that is sometimes down: on the 7th, 17th and 27th, the first try fails.
              case "$CRONFIRE_DATE $CRONFIRE_ATTEMPT" in
                *"7 1") echo "The country service did not answer" >&2; exit 75 ;;
              esac
              cd "$ETL_DIR/work/$CRONFIRE_DATE"
              awk -F, '{ sum[$1] += $3 } END { for (key in sum) print "country," key "," sum[key] }' orders.csv > countries.csv
              echo "Summed $CRONFIRE_DATE by country"

      - name: by-product
        after: [extract]
        target:
          command:
            env: *env
            command: |
              set -eu
              cd "$ETL_DIR/work/$CRONFIRE_DATE"
              awk -F, '{ sum[$2] += $3 } END { for (key in sum) print "product," key "," sum[key] }' orders.csv > products.csv
              echo "Summed $CRONFIRE_DATE by product"

      - name: load
        after: [by-country, by-product]
        templates: true
        target:
          command:
            env: *env
            stdin: "{{ steps.extract.output.data.rows }}"
            command: |
              set -eu
              cd "$ETL_DIR/work/$CRONFIRE_DATE"
              mkdir -p "$ETL_DIR/warehouse"
              # A day is replaced whole, so loading it twice does no harm.
              LC_ALL=C sort countries.csv products.csv > totals.csv
              mv totals.csv "$ETL_DIR/warehouse/$CRONFIRE_DATE.csv"
              echo "Loaded $(cat) orders of $CRONFIRE_DATE"

jobs:
  - key: etl
    schedule: { cron: "30 23 * * *", timezone: America/New_York }
    target:
      workflow: { name: etl }
    policy: { pool: warehouse, overlap: ALLOW }
