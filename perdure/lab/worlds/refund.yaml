task: A customer was charged twice. Return the second payment, and tell them so.
goal: [repaid, customer_told]
facts: [ticket_open]
tools:
  find_by_email: {about: Look the order up by the customer's address., needs: ticket_open, gives: order_found}
  find_by_card: {about: Look the order up by the card's last digits., needs: ticket_open, gives: order_found}
  check_ledger: {about: Confirm the double charge., needs: order_found, gives: charge_confirmed}
  screen_fraud: {about: Run the fraud screen., needs: order_found, gives: screened}
  ask_finance: {about: Get finance's consent., needs: charge_confirmed, gives: cleared}
  reserve_funds: {about: Set the amount aside., needs: [charge_confirmed, screened], gives: reserved}
  release: {about: Send the money., needs: reserved, gives: repaid, release: true}
  send_email: {about: Write to the customer., needs: repaid, gives: customer_told}
  send_text: {about: Text the customer., needs: repaid, gives: customer_told}
