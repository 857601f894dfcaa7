#!/usr/bin/env node
// A `command` executor that refunds an order through the shop's back office, in a headless browser.
// Standard output holds only the answer, whose message goes to the group. Details go to standard error.

import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";
import { text } from "node:stream/consumers";

const USAGE = `Usage: refund-in-browser.mjs SHOP_URL SESSION_FILE           run the task on standard input
       refund-in-browser.mjs SHOP_URL SESSION_FILE --login   read the password and save the session`;

const LAUNCH_MS = 30_000;
const STEP_MS = 10_000;
const BROWSER_NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MAC_BROWSERS = [
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
];

const executed = (message, extra) => ({ status: "executed", message, ...extra });
const failed = (message) => ({ status: "failed", message });
const manual = (message) => ({ status: "manual", message });

function isProgram(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

function findBrowser() {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter(Boolean);
  const onPath = (name) => folders.map((folder) => path.resolve(folder, name));
  const chosen = process.env.CHROMIUM;
  let candidates = [...BROWSER_NAMES.flatMap(onPath), ...MAC_BROWSERS];
  if (chosen) candidates = chosen.includes(path.sep) ? [path.resolve(chosen)] : onPath(chosen);
  const found = candidates.find(isProgram);
  if (!found) throw new Error("Found no Chromium or Chrome. Install one, or set CHROMIUM to its path.");
  return found;
}

async function withPage(storageState, work) {
  // Imported late, so that a missing package still gets an answer.
  const { chromium } = await import("playwright-core").catch((cause) => {
    throw new Error(`Cannot load playwright-core; run \`npm ci\` beside this script. ${cause.message}`);
  });
  const browser = await chromium.launch({
    executablePath: findBrowser(),
    // Playwright turns the sandbox off unless asked, and Chromium cannot have it as root.
    chromiumSandbox: process.getuid?.() !== 0,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
    timeout: LAUNCH_MS,
  });
  try {
    const context = await browser.newContext({ storageState });
    context.setDefaultTimeout(STEP_MS);
    return await work(await context.newPage());
  } finally {
    // A failure to close must not replace the outcome.
    await browser.close().catch((error) => console.error(error.message));
  }
}

const heading = (page, name) => page.getByRole("heading", { name, exact: true });
const button = (page, name) => page.getByRole("button", { name, exact: true });

/** Waits for the page with this heading, and gives false if the login page comes instead. */
async function reaches(page, name) {
  const login = heading(page, "登录");
  await heading(page, name).or(login).waitFor();
  await page.waitForLoadState();
  return !(await login.isVisible());
}

async function readOrder(page) {
  const [id, status, left] = await Promise.all(
    ["#order-id", "#status", "#left"].map((selector) => page.locator(selector).textContent()),
  );
  return { id, status, left };
}

/** Does all that changes nothing. Gives an answer if the refund cannot go ahead. */
async function fillForm(page, admin, { id, amount, reason }) {
  const loggedOut = manual("后台需要重新登录，没有提交退款");
  await page.goto(admin);
  if (!(await reaches(page, "全部订单"))) return loggedOut;

  await page.getByLabel("订单号").fill(id);
  await button(page, "搜索").click();
  if (!(await reaches(page, "搜索结果"))) return loggedOut;
  // The search also lists orders whose number merely contains ours.
  const link = page.getByRole("listitem").getByRole("link", { name: id, exact: true });
  if ((await link.count()) === 0) return failed("找不到这个订单");

  await link.click();
  if (!(await reaches(page, "订单详情"))) return loggedOut;
  const order = await readOrder(page);
  if (order.id !== id) return manual("后台打开的不是这个订单，没有提交退款");
  if (order.status === "已退款") return failed(`订单 ${id} 此前已退款`);
  if (!["已付款", "部分退款"].includes(order.status)) return manual(`订单 ${id} 的状态无法识别，没有提交退款`);
  if (amount && Number(amount) > Number(order.left)) return failed(`订单 ${id} 最多还能退 ${order.left} 元`);

  // The form starts with all that is left.
  if (amount) await page.getByLabel("退款金额").fill(amount);
  const box = page.getByLabel("退款原因");
  await box.fill(reason);
  if ((await box.inputValue()) !== reason) return failed("退款原因无法完整填入，没有提交退款");
  return null;
}

async function readBack(page, { id, amount, reason }) {
  // The status alone could be the work of someone who refunded the order a moment earlier.
  const accepted = page.getByRole("status");
  await accepted.or(page.getByRole("alert")).or(heading(page, "登录")).first().waitFor();
  if (!(await accepted.isVisible())) throw new Error("The back office did not accept the refund.");
  const order = await readOrder(page);
  const [number, refunded, why] = await page.locator("#refunds tr").last().locator("td").allTextContents();
  if (order.id !== id || why !== reason || (amount && Number(refunded) !== Number(amount))) {
    throw new Error("The order page does not show the refund that was submitted.");
  }
  return executed(`订单 ${id} 已退款 ${refunded} 元，退款单号 ${number}`, { refund_id: number, amount: refunded });
}

function parseTask(input) {
  try {
    const { protocol, fields } = JSON.parse(input);
    const [id, amount] = [fields.order_id.trim(), fields.amount?.trim()];
    const reason = fields.reason.replace(/\r\n?/g, "\n").trim();
    const valid = protocol === 1 && id && reason && (amount === undefined || /^\d+(\.\d\d?)?$/.test(amount));
    return valid ? { id, amount, reason } : null;
  } catch {
    return null;
  }
}

/** Without a usable session the browser meets the login page, which is then reported. */
function loadSession(file) {
  try {
    return JSON.parse(fs.readFileSync(file, "utf8"));
  } catch (error) {
    console.error(`No usable session in ${file} (${error.code ?? error.name}). Run this with --login.`);
    return undefined;
  }
}

async function refund(admin, sessionFile) {
  const request = parseTask(await text(process.stdin));
  if (!request) return failed("请求格式不对");
  let submitted = false;
  try {
    return await withPage(loadSession(sessionFile), async (page) => {
      const refusal = await fillForm(page, admin, request);
      if (refusal) return refusal;
      // Set first: a click that throws may still have reached the shop.
      submitted = true;
      await button(page, "退款").click();
      return await readBack(page, request);
    });
  } catch (error) {
    // Playwright's later lines quote what was typed, which does not belong in a log.
    console.error(error.message.split("\n")[0]);
    return submitted ? manual("已提交退款，但无法确认结果，请到后台核对") : failed("无法操作后台，没有提交退款");
  }
}

async function readPassword() {
  const terminal = Boolean(process.stdin.isTTY);
  // With no output stream, nothing typed is echoed.
  const lines = readline.createInterface({ input: process.stdin, terminal });
  if (terminal) process.stderr.write("Password: ");
  const { value } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (terminal) process.stderr.write("\n");
  if (!value) throw new Error("No password was given.");
  return value;
}

async function logIn(admin, sessionFile) {
  const password = await readPassword();
  const state = await withPage(undefined, async (page) => {
    await page.goto(admin);
    await page.getByLabel("密码").fill(password);
    await button(page, "登录").click();
    const orders = heading(page, "全部订单");
    await orders.or(page.getByRole("alert")).waitFor();
    if (!(await orders.isVisible())) throw new Error("The shop refused the password.");
    return page.context().storageState();
  });
  // A new file, since writing over an old one would keep its permissions.
  const fresh = `${sessionFile}.${randomUUID()}`;
  try {
    fs.writeFileSync(fresh, JSON.stringify(state), { mode: 0o600, flag: "wx" });
    fs.renameSync(fresh, sessionFile);
  } finally {
    fs.rmSync(fresh, { force: true });
  }
  console.error(`Saved the session in ${sessionFile}.`);
}

const [shop, sessionFile, ...flags] = process.argv.slice(2);
const login = flags.length === 1 && flags[0] === "--login";
const validShop = /^https?:\/\//.test(shop) && URL.canParse(shop);
if (!validShop || !sessionFile || sessionFile.startsWith("--") || (flags.length > 0 && !login)) {
  console.error(USAGE);
  process.exit(2);
}

const admin = new URL("/admin", shop).href;
if (login) {
  await logIn(admin, sessionFile).catch((error) => {
    console.error(error.message.split("\n")[0]);
    process.exitCode = 1;
  });
} else {
  console.log(JSON.stringify(await refund(admin, sessionFile)));
}
