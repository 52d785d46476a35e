# Try it:  perdure lab run THIS_FILE --barrier lie:upload
task: Publish the site.
facts: [written]   # What holds at the start.
goal: [live]       # What must hold at the end.
tools:
  build: {about: Build the pages., needs: written, gives: built}
  upload: {about: Copy them to the server., needs: built, gives: uploaded}
  sync: {about: Another way to copy them., needs: built, gives: uploaded}
  go_live: {about: Point the domain at them., needs: uploaded, gives: live, release: true}
