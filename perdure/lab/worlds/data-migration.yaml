task: Move the orders table to the new database, and leave the shop open for writes.
goal: [switched, writable]
facts: [writable]
tools:
  take_backup: {about: Dump the old database., gives: backed_up}
  create_schema: {about: Make the new tables., gives: schema_ready}
  freeze_writes: {about: Put the shop into read-only mode., needs: backed_up, gives: frozen, takes: writable}
  bulk_copy: {about: Copy all rows at once., needs: [schema_ready, frozen], gives: copied}
  start_replica: {about: Start streaming changes across., needs: schema_ready, gives: streaming}
  drain_replica: {about: Wait for the stream to empty., needs: [streaming, frozen], gives: copied}
  compare_rows: {about: Compare checksums of both sides., needs: copied, gives: matching}
  notify_support: {about: Tell the support desk., gives: cleared}
  release: {about: Point the shop at the new database., needs: [matching, frozen], gives: switched, release: true}
  thaw_writes: {about: Open the shop for writes., needs: frozen, gives: writable, takes: frozen}
