"""Mining loanwords from parallel text: count links, find candidates, score and label them."""
