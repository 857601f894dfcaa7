// The only places that the bridge connects to.

const SERVER_VARIABLE = "UNDERSTUDY_WHATSAPP_SERVER";

export interface Service {
  isReal: boolean;
  socket: URL;
  /** A sender chooses the address of their media, and must not be able to point us elsewhere. */
  hasMediaAt(address: URL): boolean;
}

/** With the variable set, to whatever, nothing goes to WhatsApp. */
export function chooseService(): Service {
  const local = process.env[SERVER_VARIABLE];
  if (local === undefined) {
    return {
      isReal: true,
      socket: new URL("wss://web.whatsapp.com/ws/chat"),
      hasMediaAt: ({ protocol, host }) => protocol === "https:" && host.endsWith(".whatsapp.net"),
    };
  }
  const socket = URL.canParse(local) ? new URL(local) : undefined;
  if (socket?.protocol !== "ws:" || socket.hostname !== "127.0.0.1") {
    throw new Error(`${SERVER_VARIABLE} must be unset, or start with ws://127.0.0.1`);
  }
  return { isReal: false, socket, hasMediaAt: ({ origin }) => origin === `http://${socket.host}` };
}
