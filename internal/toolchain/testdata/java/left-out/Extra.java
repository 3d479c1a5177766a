class Extra {
