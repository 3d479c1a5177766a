package shop

import _ "example.com/absent"
