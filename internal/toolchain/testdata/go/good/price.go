package shop

const unit = 7
