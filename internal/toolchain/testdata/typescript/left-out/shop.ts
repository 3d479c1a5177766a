export const unit = 7;
