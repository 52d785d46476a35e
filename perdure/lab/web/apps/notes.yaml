# The bundled notes app. An adapter for your own also gives its `url`.
reset: /api/reset
sign_in:
  page: /sign-in
  steps:
    - {fill: Name, text: guest}
    - {press: Sign in}
  shows: Your notes
saves: {path: /api/notes*}
personas:
  hurried: {temper: trusting, about: You are in a hurry and take an app at its word.}
  wary: {temper: careful, about: You have lost work before and make sure that yours is kept.}
viewports:
  desktop: {width: 1280, height: 800}
  phone: {width: 390, height: 844}
tasks:
  add:
    goal: Add a note that says "Renew the passport".
    check: {path: /api/notes, json: {/notes: [Water the plants, Renew the passport]}}
    success: Saved.
    steps:
      - {fill: New note, text: Renew the passport}
      - {press: Save}
    shows: Renew the passport
  delete:
    goal: Delete the note "Water the plants".
    check: {path: /api/notes, json: {/notes: []}}
    success: Deleted.
    steps:
      - {press: Delete Water the plants}
    hides: Water the plants
