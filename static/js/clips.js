import { keepFresh } from "./live.js";

keepFresh("live", 4000);
