# Hockney's model, piecewise in the size of a message. Use it with: collsim run --engine hockney --fit FILE
format_version: 1
description: "Fitted to: PingPong at 2 ranks"
segments:
  - from: 0
    alpha: 1.43349571us
    beta: 0.582937697ns/B
  - from: 11585
    alpha: 3.73337873us
    beta: 0.244435263ns/B
