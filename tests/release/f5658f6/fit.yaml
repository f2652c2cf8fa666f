# Hockney's model, piecewise in the size of a message. Use it with: collsim run --engine hockney --fit FILE
format_version: 1
description: "Fitted to: PingPong at 2 ranks"
segments:
  - from: 0
    alpha: 2.23472703us
    beta: 0.677809311ns/B
  - from: 7382
    alpha: 5.86051868us
    beta: 0.186631446ns/B
