package node

import "strings"

// standardModules are those of Node's own that can be imported without "node:".
var standardModules = strings.Fields(`
	assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain events fs http
	http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream string_decoder timers
	tls trace_events tty url util v8 vm wasi worker_threads zlib
`)

// wellKnown are real packages that would otherwise be taken for a mistake. The first group's names are near one of
// Node's modules. Those of the second are often given to a project's own files, or are near such names.
var wellKnown = strings.Fields(`
	buffers consola crypt cryptr dns2 mpath query-string streamx upath utila utile vm2 xpath zlibjs

	ajv angular async ava axios bcrypt bcryptjs bluebird canvas chai chalk cheerio classnames colors commander compression
	config connect cookie cookies cors cron csv d3 dayjs debug dotenv ejs electron eslint express fastify firebase glob got
	graphql handlebars helmet immer immutable inquirer ioredis jasmine jest jimp joi jquery jsdom jsonwebtoken knex koa
	lodash luxon marked mathjs mime minimist mocha moment mongodb mongoose morgan multer mysql mysql2 nanoid next nock
	nodemailer openai ora papaparse passport pg pino playwright postcss preact prettier prisma prompts pug puppeteer
	qs ramda react redis redux request rollup rxjs semver sequelize sharp sinon socket.io sqlite sqlite3 stripe
	superagent supertest svelte tape three twilio typeorm underscore uuid validator vite vitest vue webpack winston ws
	xlsx yaml yargs yup zod zustand
`)
