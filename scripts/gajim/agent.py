"""An agent whose every draft is different, and is noted with the messages that it was written for."""

import json
import random
import sys
from pathlib import Path

TOPICS = """茶叶 咖啡 爬山 电影 火锅 读书 跑步 摄影 花园 音乐 旅行 围棋 烘焙 钓鱼 书法 骑车 陶艺 滑雪 游泳 露营
油画 京剧 瑜伽 网球 木工 插花 诗歌 星空 海浪 竹林"""
WORDS = """maple river garden window candle meadow harbour pencil lantern orchard pebble violin anchor basket bridge
cactus canyon castle cellar cherry cloud comet copper desert dolphin eagle engine falcon feather forest fossil glacier
hammer helmet island jacket jungle kettle ladder lemon lizard magnet marble mirror needle ocean olive otter oyster
paddle parrot pepper piano pigeon planet pocket puzzle rabbit ribbon rocket saddle shadow spider squirrel temple
thunder tiger tomato tunnel turtle valley velvet wagon walnut whale willow yogurt zebra"""

request = json.load(sys.stdin)
log = Path("drafts.jsonl")
written = log.read_text().count("\n") if log.exists() else 0
messages, chance = request["new_messages"], random.Random(f"{request['person']['id']} {written}")
if chance.random() < 0.5:
    text = "你喜欢" + "、".join(chance.sample(TOPICS.split(), 5)) + "吗？"
else:
    # Some are long enough to make the input box grow, and a few to make it scroll.
    text = "What about " + " ".join(chance.sample(WORDS.split(), chance.choice([5, 5, 5, 5, 16, 44]))) + "?"
if messages:
    with log.open("a") as drafts:
        drafts.write(json.dumps({"text": text, "person": request["person"]["id"], "messages": messages}) + "\n")
print(json.dumps({"action": "reply", "text": text}))
