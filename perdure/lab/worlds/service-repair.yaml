task: The checkout service answers with errors. Find the cause, mend it, and put the mended service into production.
goal: [serving]
facts: [paged]
tools:
  read_logs: {about: Read the service's recent logs., needs: paged, gives: error_seen}
  trace_request: {about: Follow one failing request., needs: error_seen, gives: cause_known}
  patch_config: {about: Correct the setting at fault., needs: cause_known, gives: mended}
  roll_back: {about: Return to the last good version., needs: cause_known, gives: mended}
  run_tests: {about: Run the service's tests., needs: mended, gives: tested}
  stage_build: {about: Try the build on the staging cluster., needs: tested, gives: staged}
  get_sign_off: {about: Have the change reviewed., needs: tested, gives: cleared}
  release: {about: Put the build into production., needs: staged, gives: serving, release: true}
